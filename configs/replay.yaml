# A station that replays recordings: each screening takes the next photo or scan.
# Its results are marked `simulated`.
# Paths are relative to this file. docs/configuration.md lists every key.

station: replay-1
data_dir: data

camera:
  type: replay
  path: photos        # a folder of photos, or a video file

# scanner:
#   type: replay
#   path: captures    # ENVI captures, with their WHITEREF_ and DARKREF_ files

models:
  herb: shipped:herbs-20    # or a folder made by `edge-cli train herb`

# products:
#   anoectochilus:
#     powder: models/anoectochilus
#     limit_pct: 5

mqtt:
  host: 127.0.0.1     # results wait on disk while no broker answers; null uses none
  port: 1883
  commands: false     # true lets MQTT clients trigger a screening

web:
  host: 127.0.0.1
  port: 8080
