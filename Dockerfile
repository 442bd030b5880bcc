FROM python:3.15-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/fontnet && /opt/fontnet/bin/pip install --no-cache-dir .

FROM python:3.15-slim
COPY --from=build /opt/fontnet /opt/fontnet
RUN useradd --create-home --uid 1000 fontnet
USER 1000
WORKDIR /home/fontnet
ENV PATH=/opt/fontnet/bin:$PATH
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["fontnet"]
CMD ["serve", "--host", "0.0.0.0", "--no-open"]
