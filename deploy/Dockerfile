# From the project's folder: docker build -f deploy/Dockerfile -t rps-bot .
FROM python:3.12-slim

COPY . /src
RUN pip install --no-cache-dir "/src[postgres]" \
    && install -m 755 /src/deploy/keep-running.sh /usr/local/bin/keep-running \
    && rm -r /src \
    && useradd --uid 10001 --no-create-home rps \
    && install -d -o rps /data

USER rps
ENV RPS_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
WORKDIR /data
CMD ["keep-running", "rps-bot", "run"]
