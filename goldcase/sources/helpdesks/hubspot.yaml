# https://developers.hubspot.com/docs/api/crm/tickets and /docs/api/conversations/conversations
- name: a HubSpot export
  recognised_by: [Ticket name, Ticket description, Create date]
  map:
    id: Record ID|Ticket ID
    created_at: Create date
    updated_at: Last modified date
    subject: Ticket name
    intent: Category
    tags: Ticket tags
    customer: Associated Contact|Associated Contacts
    customer.id: Associated Contact IDs
  replies: &replies
    path: replies
    advice: HubSpot keeps them in its inbox, so export each /conversations/v3/conversations/threads/ID/messages
  messages:
    - {path: ., role: customer, body: Ticket description}

- name: a list of HubSpot tickets
  recognised_by: [properties.hs_pipeline_stage|properties.hs_ticket_priority|properties.hs_ticket_category|properties.content]
  map:
    id: id|objectId
    created_at: properties.createdate.value|properties.createdate|createdAt
    updated_at: updatedAt
    subject: properties.subject.value|properties.subject
    intent: properties.hs_ticket_category.value|properties.hs_ticket_category
    customer.id: associations.contacts.results.0.id
  skip_when: {isDeleted: [true]}
  set_aside:
    deleted: {archived: [true]}
  replies: *replies
  messages:
    - {path: ., role: customer, body: properties.content.value|properties.content}

- name: a list of HubSpot inbox messages
  recognised_by: [conversationsThreadId, createdAt]
  row_per_message: true
  map: {id: conversationsThreadId, created_at: createdAt, subject: subject}
  messages:
    - path: .
      html: richText
      body: text
      sent_at: createdAt
      sender: senders.0.deliveryIdentifier.value
      sender_name: senders.0.name
      to: recipients.0.deliveryIdentifier.value
      attachments: attachments
      skip_when: {archived: [true], status.statusType: [FAILED]}
      note_unless: {type: [MESSAGE, WELCOME_MESSAGE]}
      customer_when: {direction: [INCOMING]}
