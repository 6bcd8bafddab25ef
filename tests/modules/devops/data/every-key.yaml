name: shop
x-logs: &logs
  logging: {driver: local, options: {max-file: 3}}
services:
  app:
    <<: *logs
    image: ghcr.io/acme/app:1.2
    build:
      context: .
      dockerfile: Dockerfile
      target: prod
      args: [V=1]
      additional_contexts: {lib: .}
      cache_from: [app]
      cache_to: [type=inline]
      entitlements: [network.host]
      extra_hosts: {mirror: 192.0.2.1}
      isolation: default
      labels: {a: b}
      network: host
      no_cache: true
      no_cache_filter: prod
      platforms: [linux/amd64]
      privileged: false
      provenance: mode=max
      pull: true
      sbom: true
      secrets: [token]
      shm_size: 1g
      ssh: [default]
      tags: ["app:1"]
      ulimits: {nproc: 100}
    annotations: {a: b}
    attach: false
    blkio_config: {weight: 300, weight_device: [{path: /dev/sda, weight: 400}], device_read_bps: [{path: /dev/sda, rate: 12mb}]}
    cap_add: [NET_ADMIN]
    cap_drop: [ALL]
    cgroup: private
    cgroup_parent: shop
    command: serve --port 80
    configs: [{source: site, target: /etc/site, uid: "1", gid: "1", mode: 288}]
    container_name: app
    cpu_count: 2
    cpu_percent: 50
    cpu_period: 100000
    cpu_quota: 50000
    cpu_rt_period: 1000
    cpu_rt_runtime: 400
    cpu_shares: 512
    cpus: 0.5
    cpuset: "0-1"
    credential_spec: {file: spec.json}
    depends_on: {db: {condition: service_healthy, restart: true, required: true}}
    develop: {watch: [{path: ., action: sync, target: /app, ignore: [tmp/], initial_sync: true}]}
    device_cgroup_rules: ["c 1:3 mr"]
    devices: [/dev/dri:/dev/dri, {source: /dev/fuse, target: /dev/fuse, permissions: rw}]
    dns: 192.0.2.1
    dns_opt: [use-vc]
    dns_search: [example.com]
    domainname: example.com
    entrypoint: [sh, -c]
    env_file: [{path: absent.env, required: false}]
    environment: {A: 1, B: true, FROM_SHELL: null, C: "${C:-x}"}
    expose: [9000, 9001-9002/udp]
    external_links: [legacy:old]
    extra_hosts: [host.docker.internal:host-gateway]
    gpus: all
    group_add: [44, mail]
    hostname: app
    init: true
    ipc: shareable
    isolation: default
    label_file: []
    labels: [a.b=c]
    links: [db:database]
    mac_address: "02:42:ac:11:00:02"
    mem_limit: 512m
    mem_reservation: 128MB
    mem_swappiness: 10
    memswap_limit: 1g
    models: [small]
    networks: {back: {aliases: [api], ipv4_address: 10.9.0.5, priority: 1}}
    oom_kill_disable: false
    oom_score_adj: -100
    pid: service:db
    pids_limit: -1
    platform: linux/amd64
    ports: [80, 22:22, "[::1]:81:81", "${PORT:-82}:82/udp", {target: 53, published: 5353, protocol: udp, mode: host, name: dns}]
    post_start: [{command: warm, user: root}]
    pre_start: [{command: migrate}]
    pre_stop: [{command: [drain]}]
    privileged: false
    pull_policy: every_12h
    pull_refresh_after: 1h
    read_only: true
    restart: no
    runtime: runc
    scale: 1
    secrets: [token, {source: key, target: tls.key}]
    security_opt: [no-new-privileges:true]
    shm_size: 67108864
    stdin_open: true
    stop_grace_period: 1m30s
    stop_signal: SIGINT
    storage_opt: {size: 1G}
    sysctls: {net.core.somaxconn: 1024}
    tmpfs: /tmp
    tty: true
    ulimits: {memlock: -1, nofile: {soft: 1024, hard: 2048}}
    use_api_socket: false
    user: "1000"
    userns_mode: host
    uts: host
    volumes:
      - data:/data
      - ./conf:/conf:ro,Z
      - /scratch
      - {type: bind, source: ., target: /src, consistency: cached, bind: {propagation: rshared, create_host_path: true}}
      - {type: volume, source: shared, target: /shared, read_only: true, volume: {nocopy: true, subpath: a}}
      - {type: tmpfs, target: /run, tmpfs: {size: 1m, mode: 511}}
    volumes_from: [db:ro]
    working_dir: /app
  db:
    image: postgres:17
    networks: [back]
    healthcheck: {test: [CMD, pg_isready], interval: 5s, timeout: 1s, retries: 3, start_period: 1m, start_interval: 1s}
    deploy:
      mode: replicated
      replicas: 1
      endpoint_mode: vip
      labels: {a: b}
      placement: {constraints: [node.role==worker], preferences: [{spread: zone}]}
      restart_policy: {condition: on-failure, delay: 5s, max_attempts: 3, window: 1m}
      update_config: {parallelism: 1, delay: 1s, order: start-first, max_failure_ratio: 0.1}
      resources:
        limits: {cpus: 2, memory: 1G, pids: 50}
        reservations: {memory: 1m, devices: [{driver: nvidia, count: all, capabilities: [gpu]}]}
  side:
    image: acme/side:1
    network_mode: service:db
  tools:
    extends: side
    profiles: [debug]
  cloud:
    provider: {type: acme, options: {size: small}}
models:
  small: {model: ai/small, context_size: 1024}
networks:
  back: {driver: bridge, name: shop-back, internal: true, ipam: {config: [{subnet: 10.9.0.0/24, gateway: 10.9.0.1}]}}
  proxy: {external: true, name: traefik}
volumes:
  data: {driver: local, driver_opts: {type: tmpfs, device: tmpfs}}
  shared: {external: true}
secrets:
  token: {file: ./token.txt}
  key: {environment: TLS_KEY}
configs:
  site: {content: hello}
