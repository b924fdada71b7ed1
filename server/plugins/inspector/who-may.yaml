# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
pages:
  - ui_attach
  - ui_list_pages
  - ui_detach
  - ui_navigate
  - ui_resize
  - ui_get_console
  - ui_get_tree
  - ui_find_by_name
  - ui_find_by_xpath
  - ui_find_by_coordinates
  - ui_get_properties
  - ui_click
  - ui_type
  - ui_scroll
  - screenshot_capture
  - screenshot_crop
  - screenshot_watch
