# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
changes_to_the_box:
  - exec_execute_kotlin_in_ide
