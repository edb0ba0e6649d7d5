# https://www.servicenow.com/docs/ (the Table API and journal fields). A list export has labels where the API has names.
- name: a ServiceNow export
  recognised_by: [number, short_description, sys_id|sys_created_on|opened_at|opened|caller|caller_id|assignment_group]
  prepare: servicenow.prepare
  map:
    id: number
    created_at: opened_at|opened|sys_created_on|created
    updated_at: sys_updated_on|updated
    subject: short_description
    intent: category
    customer: caller_id|caller|contact|consumer|requested_for|opened_by
    customer.email: caller_id.email|contact.email
  replies:
    path: journal
    advice: Add the column "Comments and Work notes" to the list, or call the API with sysparm_display_value=true
  messages:
    - {path: ., role: customer, body: description|short_description}
    - {path: journal, body: text, sent_at: time, sender: author, note_unless: {public: [true]}, customer_when: {by_caller: [true]}}
