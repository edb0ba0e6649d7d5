# https://developer.helpscout.com/mailbox-api/endpoints/conversations/threads/list/
- name: a Help Scout export
  recognised_by: [createdAt, primaryCustomer|mailboxId|_embedded.threads|threadCount]
  map:
    id: id
    created_at: createdAt
    updated_at: userUpdatedAt|modifiedAt
    subject: subject
    tags: tags
    customer.id: primaryCustomer.id|customer.id
    customer.email: primaryCustomer.email|customer.email
  skip_when: {status: [spam], state: [deleted]}
  set_aside:
    a draft: {state: [draft]}
  replies:
    path: &threads _embedded.threads|threads
    required: true
    advice: List the conversations with `embed=threads`
  messages:
    - path: *threads
      html: body
      sent_at: createdAt
      sender: createdBy
      to: to
      cc: cc
      attachments: _embedded.attachments|attachments
      skip_when: {state: [draft, hidden]}
      note_unless: {type: [customer, message, reply, chat, beaconchat, phone]}
      customer_when: {createdBy.type: [customer], type: [customer]}
