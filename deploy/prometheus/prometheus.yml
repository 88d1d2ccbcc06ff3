# Scrapes every submitted topology, as `millrace ui --http 127.0.0.1:9470` lists them.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: millrace
    scrape_interval: 15s
    http_sd_configs:
      - url: http://127.0.0.1:9470/targets
        refresh_interval: 15s
