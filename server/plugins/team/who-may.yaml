# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_shared_runs:
  - whoami
own_account:
  - account_get
  - account_set_password
  - token_create
  - token_list
  - token_revoke
  - login_link_create
administration:
  - user_create
  - user_invite
  - user_list
  - user_update
  - user_remove
  - server_get_network
