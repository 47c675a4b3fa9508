FROM python:3.13-slim-trixie AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/lendwright \
    && /opt/lendwright/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim-trixie
# PostgreSQL's programs serve for backups, and for the private database when none is named.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data lendwright
COPY --from=build /opt/lendwright /opt/lendwright
ENV PATH=/opt/lendwright/bin:$PATH LENDWRIGHT_HOME=/data LENDWRIGHT_HOST=0.0.0.0
USER lendwright
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["lendwright"]
CMD ["up"]
