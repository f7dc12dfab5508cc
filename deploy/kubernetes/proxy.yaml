# HAProxy keeps no state, and every copy hashes a client to the same daemon.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: qord-proxy
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: qord-proxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: qord-proxy}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: haproxy
          image: haproxy:2.6
          command: [haproxy, -W, -db, -f, /etc/qord/proxy/haproxy.cfg]
          env:
            - {name: QORD_PROXY_UNPRIVILEGED, value: "1"}
            - {name: QORD_PROXY_LISTEN, value: ":8443"}
            - {name: QORD_PROXY_CERTIFICATE, value: /etc/qord/tls/qord.pem}
            - {name: QORD_PRIMARY, value: "qord-0:8080"}
            - {name: QORD_REPLICA, value: "qord-1:8080"}
          ports:
            - {name: https, containerPort: 8443}
          # Not HTTP: with both daemons down, the proxy is still there to say so.
          livenessProbe:
            tcpSocket: {port: https}
          readinessProbe:
            tcpSocket: {port: https}
            periodSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/qord/proxy, readOnly: true}
            - {name: tls, mountPath: /etc/qord/tls, readOnly: true}
      volumes:
        - name: config
          configMap: {name: qord-proxy}
        - name: tls
          secret:
            secretName: qord-tls
            defaultMode: 0440
            items:
              - {key: tls.crt, path: qord.pem}
              - {key: tls.key, path: qord.pem.key}
---
apiVersion: v1
kind: Service
metadata:
  name: qord
spec:
  type: LoadBalancer
  # Keeps the client's address, which is part of what the proxy hashes.
  externalTrafficPolicy: Local
  selector: {app.kubernetes.io/name: qord-proxy}
  ports:
    - {name: https, port: 443, targetPort: https}
