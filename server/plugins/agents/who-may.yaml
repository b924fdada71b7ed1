# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
own_account:
  - agent_list_engines
  - agent_list_chats
  - agent_get_timeline
  - agent_get_changes
  - agent_get_image
delegation:
  - agent_revert_changes
  - agent_new_chat
  - agent_send
  - agent_edit_queued
  - agent_withdraw_queued
  - agent_send_queued
  - agent_cancel
  - agent_update_chat
  - agent_delete_chat
  - agent_find_files
  - agent_explain_failure
  - agent_test_engine
  - agent_set_option
  - agent_authenticate
  - agent_get_health
  - agent_restart
administration:
  - agent_get_config
  - agent_save_acp
  - agent_save_model
  - agent_remove_engine
  - agent_import_autodev
