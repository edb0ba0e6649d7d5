# https://dev.frontapp.com/reference/messages
- name: a list of Front messages
  recognised_by: [is_inbound|posted_at, _links.related.conversation]
  prepare: front.prepare
  row_per_message: true
  map: {id: conversation, created_at: created_at|posted_at, subject: subject}
  messages:
    - &message
      path: .
      html: body
      body: text
      sent_at: created_at|posted_at
      sender: recipients.role=from.handle|author.email
      sender_name: recipients.role=from.name
      to: recipients.role=to.handle
      attachments: attachments
      skip_when: {is_draft: [true], error_type: ["*"]}
      # A comment has no direction.
      note_unless: {is_inbound: [true, false]}
      customer_when: {is_inbound: [true]}

- name: a Front export
  recognised_by: [recipient.handle|_links.related.messages, created_at, status|is_private]
  map:
    id: id
    created_at: created_at
    subject: subject
    tags: tags
    customer.name: recipient.name
    customer.email: recipient.handle
  skip_when: {status: [deleted, spam]}
  replies: {path: &messages messages._results|messages, required: true, advice: Export each /conversations/ID/messages}
  messages:
    - {<<: *message, path: *messages}
    - {path: comments._results|comments, role: note, body: body, sent_at: posted_at, sender: author.email}

- name: Front's analytics export
  recognised_by: [conversation id, message id, direction, extract]
  refusal: has only the start of each message. Export each /conversations/ID/messages from Front's API
