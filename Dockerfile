FROM python:3.14-slim-trixie

# The default is the CPU build of PyTorch. For a GPU: --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch

COPY . /source
# pocketsphinx has no wheel for this Python, so it is compiled.
RUN apt-get update && apt-get install -y --no-install-recommends build-essential \
    && pip install --no-cache-dir /source \
    && apt-get purge -y --auto-remove build-essential \
    && rm -r /source /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home phonoscope \
    && install --directory --owner phonoscope --group phonoscope --mode 700 /data /cache

USER 10001
WORKDIR /home/phonoscope
# The user cannot write beside the code, where numba would keep what it compiles.
ENV PHONOSCOPE_HOME=/data HF_HOME=/cache/hub NUMBA_CACHE_DIR=/cache/numba
EXPOSE 8000
CMD ["phonoscope", "serve", "--host", "0.0.0.0"]
