# https://developers.freshdesk.com/api/#tickets
- name: a Freshdesk account export
  recognised_by: [display_id, requester_id, notes|description_html]
  map:
    id: display_id
    created_at: created_at
    updated_at: updated_at
    subject: subject
    intent: ticket_type
    tags: tags
    customer.id: requester_id
    customer.name: requester.name|requester_name
    customer.email: requester.email
    customer.phone: requester.phone|requester.mobile
  skip_when: &skip {deleted: [true], spam: [true]}
  set_aside: &aside
    thread starts with staff: &outbound {source: [10]}
  replies: {path: notes, advice: Use the account export (Admin > Account Details > Export)}
  messages:
    - {path: ., role: customer, agent_when: *outbound, html: description_html, body: description, attachments: attachments}
    - path: notes
      html: body_html
      body: body
      sent_at: created_at
      author_id: user_id
      attachments: attachments
      skip_when: {deleted: [true]}
      note_unless: {private: [false]}
      customer_when: {incoming: [true]}

- name: a Freshdesk export
  recognised_by: [description_text|conversations|fr_due_by, requester_id|requester|description_text]
  map:
    id: id
    created_at: created_at
    updated_at: updated_at
    subject: subject
    intent: type
    tags: tags
    customer.id: requester.id|requester_id
    customer.name: requester.name
    customer.email: requester.email
    customer.phone: requester.phone|requester.mobile
  skip_when: *skip
  set_aside: *aside
  replies:
    path: conversations
    first_only: 10
    advice: Put each ticket's /api/v2/tickets/ID/conversations under `conversations`, or use Freshdesk's account export
  messages:
    - {path: ., role: customer, html: description, body: description_text, sender: requester, cc: cc_emails,
       attachments: attachments, agent_when: *outbound}
    - path: conversations
      html: body
      body: body_text
      sent_at: created_at
      sender: from_email
      author_id: user_id
      to: to_emails
      cc: cc_emails
      attachments: attachments
      note_unless: {private: [false]}
      customer_when: {incoming: [true]}
