# Go, JupyterLab, GoNB, XLA, pinn and the notebooks, for Linux x86-64. Once built, it needs no network.
#
#   docker build -t pinn .
#   mkdir -p ~/pinn-work
#   docker run --rm -p 127.0.0.1:8888:8888 -v "$HOME/pinn-work:/work" pinn   # JupyterLab; open the printed link
#   docker run --rm pinn pinn reproduce --list                               # or any other command
#
# On Apple Silicon, add --platform linux/amd64 to each. BASE is any Debian or Ubuntu image with micromamba on PATH.
ARG BASE=docker.io/mambaorg/micromamba:2.3.2-debian12-slim
FROM ${BASE}

# The home folder takes nothing from /etc/skel, where the default base activates a conda environment.
USER root
RUN { test "$(uname -m)" = x86_64 || { echo "This image is for x86-64: add --platform linux/amd64." >&2; exit 1; }; } \
 && apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates g++ git make tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --no-create-home --shell /bin/bash pinn \
 && install -d -o pinn -g pinn -m 777 /home/pinn /home/pinn/multiscalepinn /work

USER pinn
WORKDIR /home/pinn/multiscalepinn
ENV HOME=/home/pinn \
    SHELL=/bin/bash \
    MAMBA_ROOT_PREFIX=/home/pinn/.mamba \
    PATH=/home/pinn/multiscalepinn/.tools/bin:/home/pinn/multiscalepinn/.tools/jupyter/bin:/home/pinn/goroot/bin:/usr/local/bin:/usr/bin:/bin \
    JUPYTER_DATA_DIR=/home/pinn/multiscalepinn/.tools/jupyter-data \
    GOMLX_NO_AUTO_INSTALL=1

# A container runs as whoever owns /work, so each step leaves its caches open to all, by umask 0.
# conda-forge's Go serves only to fetch the very toolchain that go.mod names.
COPY --chown=pinn:pinn go.mod go.sum ./
RUN umask 0 \
 && micromamba create -y -p /tmp/go --override-channels -c conda-forge go-nocgo=1.26.3 \
 && goroot=$(GOTOOLCHAIN=go$(sed -n 's/^go //p' go.mod) /tmp/go/bin/go env GOROOT) \
 && ln -s "$goroot" ~/goroot \
 && go mod download \
 && rm -rf /tmp/go "$MAMBA_ROOT_PREFIX"

COPY --chown=pinn:pinn Makefile ./
COPY --chown=pinn:pinn scripts/install-kernel scripts/gonb.patch scripts/
RUN umask 0 && make kernel .tools/gopls/gopls && go clean -cache && rm -rf "$MAMBA_ROOT_PREFIX"

# Building every package warms the cache that notebook cells compile against. Its files are dated ahead, or else
# Go would drop them after five days. A login shell resets PATH, and .profile restores it.
COPY --chown=pinn:pinn . .
RUN umask 0 \
 && make xla && go build ./... \
 && rm -rf "$MAMBA_ROOT_PREFIX" ~/.local/lib/go-xla/.setup.lock \
 && find "$(go env GOCACHE)" -type f -exec touch -d '10 years' {} + \
 && find ~ -path "$(go env GOMODCACHE)" -prune -o -type d -exec chmod a+rwx {} + \
 && echo "PATH=$PATH" > ~/.profile

# Modules missing from the cache fail at once, instead of waiting for a network.
ENV GOPROXY=off
EXPOSE 8888
USER root
COPY scripts/docker-entrypoint /usr/local/bin/
ENTRYPOINT ["/usr/local/bin/docker-entrypoint"]
CMD ["/home/pinn/multiscalepinn/scripts/lab", "/work", "--ip=0.0.0.0", "--port=8888", "--no-browser"]
