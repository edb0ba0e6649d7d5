# https://developer.zendesk.com/api-reference/ticketing/tickets/ticket_comments/
- name: a Zendesk export
  recognised_by: [comments|via.channel|raw_subject, requester_id|requester.id|requester.name|requester.email]
  prepare: zendesk.prepare
  map:
    id: id
    created_at: created_at
    updated_at: updated_at
    subject: subject
    tags: tags
    customer.id: requester.id|requester_id
    customer.name: requester.name|via.source.from.name
    customer.email: requester.email|via.source.from.address
    customer.phone: requester.phone
  skip_when: {status: [deleted], subject: [SCRUBBED]}
  set_aside:
    older than this run needs: {listed_only: [true]}
    merged into another ticket: {tags: [closed_by_merge]}
  replies:
    path: comments
    required: true
    advice: Use Zendesk's full JSON export (Admin Center > Account > Tools > Reports), or a `zendesk:` source
  messages:
    - path: comments
      html: html_body
      body: body|plain_body
      sent_at: created_at
      author_id: author_id
      sender: author
      attachments: attachments
      note_unless: {public: [true]}
      agent_when: {author.role: [agent, admin]}
      customer_when: {author.role: [end-user]}
