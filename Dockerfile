FROM python:3.11-slim

# Hugging Face Spaces runs containers as user 1000.
RUN useradd --create-home --uid 1000 soundsight
WORKDIR /opt/soundsight
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
# With EXTRAS=models the masks are fine, and the image is several gigabytes larger.
ARG EXTRAS=""
RUN pip install --no-cache-dir --constraint requirements.txt ".${EXTRAS:+[$EXTRAS]}"

USER 1000
ENV HOME=/home/soundsight
WORKDIR /home/soundsight
RUN soundsight gallery prepare

EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import socket; socket.create_connection(('127.0.0.1', 8501))"]
CMD ["soundsight", "app", "--public", "--port", "8501"]
