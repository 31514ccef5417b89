# UNTESTED: this image has never been built. See docs/operating.md.
FROM node:20-bookworm-slim AS build
WORKDIR /source
ENV NEXT_TELEMETRY_DISABLED=1
COPY . .
RUN npm ci && npm pack && mv pausepoint-*.tgz /pausepoint.tgz

FROM node:20-bookworm-slim
RUN --mount=from=build,source=/pausepoint.tgz,target=/tmp/pausepoint.tgz \
    npm install --global /tmp/pausepoint.tgz && npm cache clean --force && install -d -o node -g node /data
USER node
WORKDIR /data
# The embedded database and backups. With DATABASE_URL, the server writes nothing here.
VOLUME /data
ENV HOST=0.0.0.0 PORT=3000 PAUSEPOINT_DATA_DIR=/data/database NEXT_TELEMETRY_DISABLED=1
EXPOSE 3000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["pausepoint"]
CMD ["serve"]
