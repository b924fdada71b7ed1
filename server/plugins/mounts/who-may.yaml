# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
administration:
  - mount_list
  - mount_save
  - mount_remove
  - mount_reconnect
  - mount_set_enabled
