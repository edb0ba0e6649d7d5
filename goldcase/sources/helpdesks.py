"""Helpdesk exports that are recognised by their shape. Each is a mapping such as a user could write."""

from ruamel.yaml import YAML

from goldcase.schemas.settings import Source
from goldcase.schemas.ticket import JsonObject

_MAPPINGS = """
Zendesk:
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
  messages:
    - path: comments
      html: html_body
      body: body|plain_body
      sent_at: created_at
      author_id: author_id
      attachments: attachments
      note_when: {public: [false, ""]}
      customer_when: {author.role: [end-user]}

Freshdesk:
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
  skip_when: {deleted: [true], spam: [true]}
  messages:
    - {path: ., role: customer, html: description, body: description_text, sender: requester, cc: cc_emails,
       attachments: attachments}
    - path: conversations
      html: body
      body: body_text
      sent_at: created_at
      sender: from_email
      to: to_emails
      cc: cc_emails
      attachments: attachments
      note_when: {private: [true, ""]}
      customer_when: {incoming: [true]}

Intercom:
  map:
    id: id
    created_at: created_at
    updated_at: updated_at
    subject: source.subject|title
    tags: tags.tags
    customer.id: contacts.contacts.0.id|source.author.id
  messages:
    - &part
      path: source
      html: body
      sent_at: created_at
      sender: author
      attachments: attachments
      note_when: {part_type: [note*]}
      customer_when: {author.type: [user, lead, contact]}
    - <<: *part
      path: conversation_parts.conversation_parts
"""


def recognise(record: JsonObject) -> str | None:
    if "conversation_parts" in record or (record.get("type") == "conversation" and "source" in record):
        return "Intercom"
    if "description_text" in record or ("conversations" in record and "requester_id" in record):
        return "Freshdesk"
    if ("comments" in record or "via" in record) and {"requester", "requester_id"} & record.keys():
        return "Zendesk"
    return None


def with_mapping(source: Source, helpdesk: str) -> Source:
    """The helpdesk's mapping, with the user's own entries on top."""
    known = Source.model_validate({"path": "", **YAML(typ="safe").load(_MAPPINGS)[helpdesk]})
    return source.model_copy(
        update={
            "map": {**known.map, **source.map},
            "messages": source.messages or known.messages,
            "skip_when": {**known.skip_when, **source.skip_when},
        }
    )
