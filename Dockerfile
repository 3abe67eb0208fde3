# docs/install.md says how to run it with Chromium's sandbox.
FROM debian:12-slim

# Not pinned, since Debian keeps only the newest Chromium, with its security fixes.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates chromium-headless-shell chromium-sandbox libatomic1 python3-venv tini \
        fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/pagetruth/source
RUN python3 -m venv /opt/pagetruth/venv \
    && /opt/pagetruth/venv/bin/pip install --no-cache-dir '/opt/pagetruth/source[parquet]' \
    && rm -rf /opt/pagetruth/source \
    && useradd --create-home --uid 1000 pagetruth \
    && install -d -o pagetruth -g pagetruth /data

# The state folder holds renewed logins and the frontier of an S3 store, so it is on the volume.
ENV PATH=/opt/pagetruth/venv/bin:$PATH XDG_STATE_HOME=/data/.state
USER 1000
WORKDIR /data
VOLUME /data
# tini reaps the processes that a browser leaves when it is killed.
ENTRYPOINT ["tini", "--", "pagetruth"]
CMD ["--help"]
