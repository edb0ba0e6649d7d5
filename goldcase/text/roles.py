"""The words by which exports say who wrote a message."""

from goldcase.schemas.ticket import Role

_ROLE_WORDS: dict[Role, str] = {
    "customer": "customer user end-user enduser end_user client contact lead requester visitor human inbound incoming "
    "in caller guest kunde kundin cliente",
    "agent": "agent admin staff support assistant operator bot team company outbound outgoing out teammate "
    "support-agent mitarbeiter agente conseiller",
    "note": "note internal private system internal-note private-note internal_note private_note notiz nota",
}
ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
