# https://github.com/intercom/Intercom-OpenAPI
- name: an Intercom export
  recognised_by: [conversation_parts|source.author|conversation_message, id]
  map:
    id: id
    created_at: created_at
    updated_at: updated_at
    subject: source.subject|title|conversation_message.subject
    tags: tags.tags
    customer.id: contacts.contacts.0.id|user.id|source.author.id
  set_aside:
    thread starts with staff: {source.delivered_as: [admin_initiated, campaigns_initiated]}
  replies:
    path: conversation_parts.conversation_parts
    last_only: 500
    total: conversation_parts.total_count
    advice: Intercom gives them only for one conversation at a time, so export each /conversations/ID
  messages:
    - &message
      path: source|conversation_message
      html: body
      sender: author
      attachments: attachments
      skip_when: {redacted: [true]}
      customer_when: {author.type: [user, lead, contact]}
    - <<: *message
      path: conversation_parts.conversation_parts
      sent_at: created_at
      # Intercom adds types of part, such as summaries for staff. Only those known to reach the customer are public.
      note_unless:
        part_type: [comment, quick_reply, open, close, assign*, away_mode_assignment, default_assignment, message_assignment]
