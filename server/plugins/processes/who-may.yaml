# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_shared_runs:
  - list_processes
  - get_process
  - read_process_output
  - read_process_history
  - wait_for_process
changes_to_the_box:
  - launch_process
  - kill_process
  - restart_process
  - write_process_input
  - pin_process
  - remove_process
administration:
  - shutdown_server
