# From the project's root: docker build -f docker/Dockerfile -t phy-srbench .
ARG BASE=debian:bookworm-slim
FROM $BASE

RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 physicist \
    && install -d -o physicist /artifacts /home/physicist/work /home/physicist/.cache/phy-srbench/outbox \
    && chown -R physicist /home/physicist

ENV PATH=/opt/venv/bin:$PATH MLFLOW_DISABLE_TELEMETRY=true
RUN python3 -m venv /opt/venv && pip install --no-cache-dir torch==2.13.0
COPY . /opt/source
RUN pip install --no-cache-dir '/opt/source[nesymres,operon,gplearn,slurm]'

USER physicist
WORKDIR /home/physicist/work
RUN python -m runner setup pysr operon gplearn nesymres_mini
ENTRYPOINT ["python", "-m", "runner"]
