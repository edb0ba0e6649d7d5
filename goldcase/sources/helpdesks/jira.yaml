# https://developer.atlassian.com/cloud/jira/platform/rest/v3/ and /cloud/jira/service-desk/rest/
- name: a list of Jira issues
  recognised_by: [key, fields.summary|fields.description]
  prepare: jira.from_api
  map:
    id: key
    created_at: fields.created
    updated_at: fields.updated
    subject: fields.summary
    intent: request type|fields.issuetype.name
    tags: fields.labels
    customer.id: fields.reporter.accountId|fields.reporter.name
    customer.name: fields.reporter.displayName
    customer.email: fields.reporter.emailAddress
  replies: {path: fields.comment.comments, total: fields.comment.total, advice: Search with `fields=*all`}
  messages:
    - {path: request, role: customer, body: text, attachments: attachments}
    - path: all comments
      body: text
      sent_at: created
      author_id: author.accountId|author.name
      sender: author.emailAddress
      sender_name: author.displayName
      attachments: attachments
      note_when: {jsdPublic: [false], visibility.value: ["*"], internal: [true]}
      customer_when: {author.accountType: [customer]}
      maybe_private_when: {jsdPublic: [""]}

- name: a list of Jira Service Management requests
  recognised_by: [issueKey, requestFieldValues]
  map:
    id: issueKey
    created_at: createdDate.iso8601
    subject: requestFieldValues.fieldId=summary.value|summary
    intent: requestType.name
    customer.id: reporter.accountId|reporter.name
    customer.name: reporter.displayName
    customer.email: reporter.emailAddress
  replies: {path: comments.values, advice: Ask for each request with `expand=comment`}
  messages:
    - {path: ., role: customer, body: requestFieldValues.fieldId=description.value|requestFieldValues.fieldId=summary.value}
    - {path: comments.values, body: body, sent_at: created.iso8601, author_id: author.accountId|author.name,
       sender: author.emailAddress, sender_name: author.displayName, note_unless: {public: [true]}}

# A CSV export has its headers in the language of whoever made it.
- name: a Jira CSV export
  recognised_by:
    - &key Issue key|Work item key|Vorgangsschlüssel|Clé de ticket|Clé de la demande|Clave de incidencia|Chave da item|Chave do item|Chiave ticket
    - Summary|Zusammenfassung|Résumé|Resumen|Resumo|Riepilogo|Comment|Kommentar|Commentaire|Comentario
  prepare: jira.from_csv
  map:
    id: *key
    created_at: Created|Erstellt|Création|Créé|Creada|Creado|Criado|Creati
    updated_at: Updated|Aktualisiert|Mise à jour|Actualizada|Atualizado|Aggiornato
    subject: Summary|Zusammenfassung|Résumé|Resumen|Resumo|Riepilogo
    intent: Custom field (Request Type)|Custom field (Customer Request Type)|Request Type|Issue Type|Work type|Vorgangstyp|Type de ticket|Tipo de Incidencia|Tipo de item|Tipo ticket
    tags: all labels
    customer: Reporter|Autor|Rapporteur|Informador|Relator|Richiedente
    customer.id: Reporter Id|Autor-ID|ID du rapporteur|ID de rapporteur|ID del informador|ID do relator|Reporter|Autor|Rapporteur|Informador|Relator|Richiedente
  replies: {path: all comments, advice: Choose "Export CSV (all fields)"}
  messages:
    - {path: request, role: customer, body: text, attachments: attachments}
    # The export does not say which comments were internal.
    - {path: all comments, body: text, sent_at: time, author_id: author, attachments: attachments,
       customer_when: {author: ["qm:*"]}, note_when: {internal: [true]}, maybe_private_when: {internal: [""]}}
