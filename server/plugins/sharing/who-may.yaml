# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_shared_runs:
  - share_get
own_account:
  - view_save
  - view_list
  - view_remove
delegation:
  - share_create
  - share_list
  - share_revoke
