# docker build --target cpu -t checkreader .
# docker build --target cuda -t checkreader:cuda .
FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/checkreader/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/dev/shm/kernels \
    CHECKREADER_HOST=0.0.0.0 \
    CHECKREADER_PORT=8000 \
    CHECKREADER_DATABASE=/data/review.sqlite
RUN useradd --create-home --uid 10001 checkreader \
    && install -d -o checkreader -g checkreader -m 700 /data \
    && python -m venv /opt/checkreader
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --start-period=3m --timeout=10s CMD python -c \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['CHECKREADER_PORT'])); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"
# numba loads its kernels only from a folder that it may write to, and /dev/shm is one even in a read-only container.
ENTRYPOINT ["sh", "-c", "cp -R /home/checkreader/kernels /dev/shm/ && exec checkreader \"$@\"", "checkreader"]
CMD ["serve"]

FROM base AS wheel
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source

# PyPI's torch brings the CUDA libraries, so the host needs only NVIDIA's driver and container toolkit.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install torch==2.13.0
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install "$(echo /wheel/*.whl)[postgresql]"
USER 10001
# A first reading compiles the kernels, which would otherwise hold up every start.
RUN --mount=source=examples,target=/examples \
    NUMBA_CACHE_DIR=/home/checkreader/kernels checkreader read /examples --device cpu --workers 1
VOLUME /data

FROM base AS cpu
RUN pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install "$(echo /wheel/*.whl)[postgresql]"
USER 10001
RUN --mount=source=examples,target=/examples \
    NUMBA_CACHE_DIR=/home/checkreader/kernels checkreader read /examples --device cpu --workers 1
VOLUME /data
