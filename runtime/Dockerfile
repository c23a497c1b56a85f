# The image of cloud.yaml. It holds no handoff, graph or briefing: those are mounted.
FROM python:3.12-slim AS build
COPY pyproject.toml README.md /source/
COPY graphmodel /source/graphmodel
COPY models /source/models
COPY runtime /source/runtime
RUN python -m venv /opt/graphmodel && /opt/graphmodel/bin/pip install --no-cache-dir "/source[mcp]"

FROM python:3.12-slim
# Git tells what was committed since a note. It refuses another user's repository, which every
# mounted project is.
RUN apt-get update && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* && git config --system safe.directory '*'
COPY --from=build /opt/graphmodel /opt/graphmodel
# A new named volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home graphmodel && install -d -o graphmodel -m 700 /data
ENV PATH=/opt/graphmodel/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/graphmodel
CMD ["graphmodel", "--help"]
