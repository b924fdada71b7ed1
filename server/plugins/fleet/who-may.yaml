# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - host_list
  - host_list_processes
delegation:
  - host_list_approvals
  - host_list_shares
administration:
  - host_forget
