# Each tool, under its rule in tests/team/who-may.ts. Only the tests read this.
reads_of_the_box:
  - alert_watch_run
  - alert_list_watched_runs
own_account:
  - alert_list
  - alert_prepare_push
  - alert_save_device
  - alert_list_devices
  - alert_remove_device
  - alert_test_device
administration:
  - alert_list_webhooks
  - alert_save_webhook
  - alert_remove_webhook
  - alert_test_webhook
