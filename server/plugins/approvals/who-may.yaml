# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
delegation:
  - approval_list
  - approval_decide
