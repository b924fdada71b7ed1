# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - stack_list
  - stack_status
  - stack_list_runs
changes_to_the_box:
  - stack_inspect
  - stack_discover
  - stack_up
  - stack_down
  - stack_control
  - stack_apply
  - stack_remove
