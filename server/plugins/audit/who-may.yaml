# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
administration:
  - audit_list
