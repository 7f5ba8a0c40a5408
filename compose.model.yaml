# Search by meaning: docker compose --file compose.yaml --file compose.model.yaml up --build --detach

x-pod: &pod
  environment:
    TILBOT_MODEL_DIR: /var/lib/tilbot/model
  volumes: ["model:/var/lib/tilbot/model:ro"]
  depends_on:
    fetch-model: { condition: service_completed_successfully }

services:
  # Does nothing once the model is there.
  fetch-model:
    build: .
    command: [model, fetch, /var/lib/tilbot/model]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    volumes: ["model:/var/lib/tilbot/model"]

  gasan: *pod
  pangyo: *pod

volumes:
  model:
