# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - arch_list_ides
  - arch_list_plugins
  - arch_get_plugin_details
  - arch_list_extension_points
  - arch_list_extensions_for_ep
  - arch_find_extenders_of
  - arch_diff
  - arch_check
  - arch_get_outline
  - arch_get_extension
  - arch_get_descriptor
  - services_list
  - services_find
  - events_list_listeners
  - events_list_topics
  - events_find_listeners_of_topic
changes_to_the_box:
  - arch_add_ide
  - arch_remove_ide
  - arch_refresh_ide
