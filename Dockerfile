FROM python:3.14-slim AS build
RUN python -m venv /opt/likewise
WORKDIR /source
COPY constraints.txt .
# TORCH_BUILD=cuda makes an image for GPU workers, which is several gigabytes larger.
ARG TORCH_BUILD=cpu
ARG TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
RUN --mount=type=cache,target=/root/.cache/pip [ "$TORCH_BUILD" = cuda ] || \
    /opt/likewise/bin/pip install --no-deps --index-url "$TORCH_CPU_INDEX" "$(grep '^torch==' constraints.txt)+cpu"
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip /opt/likewise/bin/pip install --constraint constraints.txt .

FROM python:3.14-slim
# The folder is made here so that a volume mounted on it starts out with this owner.
RUN useradd --create-home --uid 10001 likewise && install -d -o likewise -g likewise /cache
COPY --from=build /opt/likewise /opt/likewise
ENV PATH=/opt/likewise/bin:$PATH LIKEWISE_CACHE_DIR=/cache/likewise HF_HOME=/cache/huggingface
USER 10001
WORKDIR /home/likewise
EXPOSE 8000
CMD ["likewise", "api", "--host", "0.0.0.0", "--port", "8000"]
