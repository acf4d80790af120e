# A station with real instruments on a Jetson. Delete the instruments that you do not have,
# then let `edge-cli doctor` say what is left to mend.
# Paths are relative to this file. docs/configuration.md lists every key, and
# docs/instruments.md those of each instrument.

station: dock-1       # part of every MQTT topic, so unique on the broker
data_dir: data        # results, references, evidence and TensorRT engines
backend: tensorrt     # or cuda, or cpu; one that is missing is an error
evidence_cap_mb: 20000

camera:
  type: csi           # or usb, with `device: /dev/v4l/by-id/...`
  width: 1920
  height: 1080
  exposure_us: 10000  # locked; a change voids the references

scanner:
  type: gige
  profile: specim_fx  # or genicam, resonon
  address: 192.0.2.10 # replace with the camera's address
  exposure_us: 2000
  line_rate_hz: 100
  wavelengths: wavelengths.wls  # the camera's own table

stage:                # delete for a free-running conveyor
  type: grbl
  port: /dev/serial/by-id/your-stage

radiometer:
  type: msr5
  port: /dev/serial/by-id/your-radiometer

scan:
  lines: 500
  swath_mm: 120       # the width that one line covers; sets the stage's speed

# A white strip beside the tray shows lamp drift and colour casts on every tray.
# Give its first pixel column and the one after its last; delete a line where there is no strip.
white_strip:
  camera: [0, 120]
  scanner: [0, 40]

calibration:
  tile_reflectance: 0.99  # from the white tile's certificate
  valid_hours: 4

trigger:
  on_tray: true       # a tray that comes to rest under the camera is screened
  # watched_folder: {path: incoming} # ENVI captures dropped by a camera's own software

# Every herb and leaf that these models know is a product.
models:
  # The shipped model identifies and never passes: train your own with `edge-cli train herb`.
  herb: shipped:herbs-20
  # leaf: models/leaves

# Powders, and products that must pass several assays.
# products:
#   anoectochilus:
#     powder: models/anoectochilus
#     limit_pct: 5    # mass % of adulterant

mqtt:
  host: 127.0.0.1     # results wait on disk while no broker answers; null uses none
  port: 1883
  commands: false     # true lets MQTT clients trigger a screening
  # tls: true         # with port 8883
  # ca_file: ca.pem
  # username: dock-1
  # password_file: mqtt-password

web:
  host: 127.0.0.1     # any other address needs a password_file
  port: 8080
