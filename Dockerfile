FROM python:3.11-slim-bookworm AS build
WORKDIR /source
# The libraries first, so that a change to Dimlens does not install them again.
COPY requirements.txt .
RUN python -m venv /opt/dimlens \
 && grep -v '^-e' requirements.txt > libraries.txt \
 && /opt/dimlens/bin/pip install --no-cache-dir --requirement libraries.txt \
 && find /opt/dimlens \( -type d -name tests -o -name '*.js.map' \) -prune -exec rm -r {} +
COPY . .
RUN /opt/dimlens/bin/pip install --no-cache-dir --no-deps . \
 && cp gunicorn.conf.py /opt/dimlens/

FROM python:3.11-slim-bookworm
COPY --from=build /opt/dimlens /opt/dimlens
# numba reads a cache only from a folder that it could also write to.
ENV PATH=/opt/dimlens/bin:$PATH \
    DIMLENS_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/var/cache/dimlens
RUN useradd --uid 10001 --no-create-home dimlens \
 && install -d -o dimlens -g dimlens -m 700 /data /var/cache/dimlens
USER 10001
WORKDIR /opt/dimlens
RUN dimlens warm
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8050); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["gunicorn", "--bind", "0.0.0.0:8050", "dimlens.app:server"]
