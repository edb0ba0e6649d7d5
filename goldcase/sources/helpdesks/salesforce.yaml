# https://developer.salesforce.com/docs/atlas.en-us.object_reference.meta/object_reference/
# Case, EmailMessage and CaseComment come as a file each, and are joined by the case's id.
- name: Salesforce's EmailMessage table
  recognised_by: [Incoming, TextBody|HtmlBody, ParentId|RelatedToId]
  row_per_message: true
  without_id: a mail that is on no case
  map: {id: ParentId|RelatedToId, created_at: MessageDate|CreatedDate, subject: Subject}
  messages:
    - &mail
      path: .
      html: HtmlBody
      body: TextBody
      sent_at: MessageDate|CreatedDate
      sender: FromAddress
      sender_name: FromName
      to: ToAddress
      cc: CcAddress
      skip_when: {Status: [5, Draft], IsDeleted: [true]}
      customer_when: {Incoming: [true]}
      # A forward may have gone to a colleague or a supplier.
      maybe_private_when: {Subject: ["fw:*", "fwd:*", "wg:*", "tr:*", "rv:*"]}

- name: Salesforce's CaseComment table
  recognised_by: [ParentId, CommentBody]
  row_per_message: true
  map: {id: ParentId, created_at: CreatedDate}
  messages:
    - &comment
      {path: ., body: CommentBody, sent_at: CreatedDate, skip_when: {IsDeleted: [true]}, note_unless: {IsPublished: [true]}}

- name: Salesforce's Case table
  recognised_by: [CaseNumber, CreatedDate, Id, Description|EmailMessages]
  row_per_message: true
  map:
    id: Id
    created_at: CreatedDate
    updated_at: LastModifiedDate
    subject: Subject
    intent: Reason|Type
    customer.id: ContactId
    customer.name: Contact.Name|SuppliedName
    customer.email: ContactEmail|Contact.Email|SuppliedEmail
    customer.phone: ContactPhone|SuppliedPhone
  set_aside:
    deleted: {IsDeleted: [true]}
    merged into another ticket: {MasterRecordId: ["500*"]}
  replies: {path: EmailMessages, advice: Put the EmailMessage table in the same folder}
  messages:
    - {path: ., role: customer, body: Description}
    - {<<: *mail, path: EmailMessages.records}
    - {<<: *comment, path: CaseComments.records}
