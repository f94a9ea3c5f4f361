# One world behind Caddy. The settings are in .env: see env.example.
services:
  world:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      COURTYARD_PUBLIC_URL: wss://${COURTYARD_SITE:?copy env.example to .env and set your domain}
      COURTYARD_TRUST_PROXIES: &inside 172.30.78.0/28
      # These are passed on only if they are set.
      COURTYARD_WORLD:
      COURTYARD_HOSTS:
      COURTYARD_REGISTRATION:
    volumes:
      - world:/data
    tmpfs:
      - /tmp
    networks:
      - inside
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
    restart: unless-stopped
    # The server takes up to about 15 s to tell its clients and save.
    stop_grace_period: 30s

  caddy:
    image: docker.io/library/caddy:2
    environment:
      COURTYARD_SITE:
      COURTYARD_UPSTREAM: world:7878
      COURTYARD_CADDY_OPTIONS:
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy-data:/data
      - caddy-config:/config
    networks:
      - default
      - inside
    read_only: true
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

networks:
  # Only Caddy and the world are on it, and it has no route out.
  inside:
    internal: true
    ipam:
      config:
        - subnet: *inside

volumes:
  world:
  caddy-data:
  caddy-config:
