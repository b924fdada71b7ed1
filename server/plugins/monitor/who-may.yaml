# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_shared_runs:
  - get_process_metrics
reads_of_the_box:
  - host_get_info
  - host_get_metrics
  - host_list_ports
