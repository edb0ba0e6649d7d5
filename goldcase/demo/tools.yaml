
tools:
  - {name: get_order, writes: false, parameters: {properties: {order: {type: string}}, required: [order]}}
  - {name: search_help, writes: false, parameters: {properties: {query: {type: string}}}}
  - {name: refund, parameters: {properties: {order: {type: string}, amount: {type: number}}, required: [order, amount]}}
  - {name: request_approval, parameters: {properties: {order: {type: string}}, required: [order]}}
  - {name: order_replacement, parameters: {properties: {order: {type: string}}, required: [order]}}
  - {name: update_address, parameters: {properties: {order: {type: string}}, required: [order]}}
  - {name: cancel_membership, parameters: {properties: {when: {enum: [period_end, now]}}, required: [when]}}
  - {name: send_password_reset}
