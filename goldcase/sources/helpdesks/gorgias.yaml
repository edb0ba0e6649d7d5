# https://developers.gorgias.com/reference/ticket-messages
- name: a list of Gorgias messages
  recognised_by: [ticket_id, from_agent, created_datetime]
  row_per_message: true
  map: {id: ticket_id, created_at: created_datetime, subject: subject}
  messages:
    - &message
      path: .
      html: body_html
      body: body_text
      sent_at: created_datetime
      sender: sender
      to: source.to
      cc: source.cc
      attachments: attachments
      skip_when: {failed_datetime: ["*"], deleted_datetime: ["*"]}
      note_when: {public: [false], channel: [internal-note]}
      maybe_private_when: {public: [""]}
      customer_when: {from_agent: [false]}

- name: a Gorgias export
  recognised_by: [created_datetime, customer|requester, via|from_agent|channel]
  map:
    id: id
    created_at: created_datetime
    updated_at: updated_datetime
    subject: subject
    tags: tags
    customer.id: customer.id|requester.id
    customer.name: customer.name|requester.name
    customer.email: customer.email|requester.email
  skip_when: {spam: [true]}
  set_aside:
    deleted: {trashed_datetime: ["*"]}
  replies: {path: messages, required: true, advice: "Export each /api/tickets/ID, or /api/messages"}
  messages:
    - {<<: *message, path: messages}
