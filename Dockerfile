FROM python:3.11-slim-bookworm AS build
WORKDIR /source
# pip installs into /opt/dimlens from outside, so that it stays behind in this stage.
ENV PIP_NO_CACHE_DIR=1 PIP_PYTHON=/opt/dimlens/bin/python
RUN apt-get update && apt-get install --yes --no-install-recommends binutils
# The libraries first, so that a change to Dimlens does not install them again.
COPY requirements.txt .
RUN python -m venv /opt/pip && python -m venv --without-pip /opt/dimlens \
 && grep -v '^-e' requirements.txt > libraries.txt \
 && /opt/pip/bin/pip install --no-compile --only-binary :all: --requirement libraries.txt
# What Dimlens never loads: tests, C sources and symbols; Arrow's network parts; Jupyter's widgets; scripts for debugging
# and for AG Grid's paid edition; AVIF; setuptools; and the compiled twins of fontTools's modules.
RUN cd /opt/dimlens/lib/python3.11/site-packages \
 && find . -type d -name tests -prune -exec rm -r {} + \
 && find . -type f -regextype posix-extended -regex '.*\.(js\.map|dev\.js|c|cc|cpp|h|pyx|pxd|pxi|tp|a)' -delete \
 && find fontTools -name '*.so' -delete \
 && rm -rf pyarrow/*flight* pyarrow/libarrow_s3* pyarrow/libarrow_gcs* pyarrow/libarrow_azure* \
      pyarrow/_s3fs* pyarrow/_gcsfs* pyarrow/_azurefs* pyarrow/libarrow_python.so pyarrow/libarrow_python.so.*.0.0 \
      plotly/labextension plotly/package_data/widgetbundle.js /opt/dimlens/share dash_ag_grid/async-enterprise.js \
      PIL/_avif* pillow.libs/libavif* setuptools* _distutils_hack distutils-precedence.pth \
 && strip llvmlite/binding/*.so typst/*.so pyarrow/lib*.so.* pyreadstat/*.so \
 && /opt/dimlens/bin/python -m compileall -q -j 0 -x plotly/graph_objs/ .
COPY . .
RUN /opt/pip/bin/pip install --no-deps . \
 && /opt/dimlens/bin/dimlens warm \
 && cp gunicorn.conf.py /opt/dimlens/

FROM python:3.11-slim-bookworm
COPY --from=build /opt/dimlens /opt/dimlens
ENV PATH=/opt/dimlens/bin:$PATH \
    DIMLENS_DATA_DIR=/data \
    NUMBA_CACHE_LOCATOR_CLASSES=dimlens.core.kernels.image_cache.Locator
RUN useradd --uid 10001 --no-create-home dimlens \
 && install -d -o dimlens -g dimlens -m 700 /data
USER 10001
WORKDIR /opt/dimlens
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8050); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["gunicorn", "--bind", "0.0.0.0:8050", "dimlens.app:server"]
