# docs/sweeps.md shows how to use this.
name: phy-srbench

x-image: &image
  build: {context: .., dockerfile: docker/Dockerfile}

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mlflow]
      interval: 2s
      retries: 30

  mlflow:
    <<: *image
    entrypoint: [mlflow, server]
    command:
      # Within the container; `ports` publishes it on this machine alone.
      - --host=0.0.0.0
      - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
      - --backend-store-uri=postgresql+psycopg2://mlflow@postgres/mlflow
      - --artifacts-destination=/artifacts
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD}
    ports: ["127.0.0.1:5000:5000"]
    volumes: [artifacts:/artifacts]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:5000/health')"]
      interval: 3s
      retries: 60

  runner:
    <<: *image
    profiles: [jobs]
    init: true
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
    volumes:
      - work:/home/physicist/work
      # Fits that the server could not take outlive their container.
      - outbox:/home/physicist/.cache/phy-srbench/outbox
    depends_on:
      mlflow: {condition: service_healthy}

volumes: {artifacts: , database: , outbox: , work: }
