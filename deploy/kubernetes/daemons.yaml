# qord-0 is the primary. Another replica takes a Service here, and a server in haproxy.cfg.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: qord
spec:
  replicas: 2
  serviceName: qord-daemons
  # The replica must be able to start while the primary is down.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: qord}
  template:
    metadata:
      labels: {app.kubernetes.io/name: qord}
    spec:
      automountServiceAccountToken: false
      # They would be variables named QORD_*, among the daemon's settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: qord}
      containers:
        - name: qord
          image: qord
          envFrom:
            - configMapRef: {name: qord-settings}
          ports:
            - {name: http, containerPort: 8080}
          # An upgrade migrates the database before the daemon answers.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: "2", memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/qord}
            - {name: secrets, mountPath: /etc/qord/secrets, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: secrets
          secret: {secretName: qord, defaultMode: 0440}
        - name: scratch  # for SQLite's sorts
          emptyDir: {sizeLimit: 2Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      # A block device: SQLite's log does not work on a network filesystem.
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
# Names each pod, for Prometheus to find.
apiVersion: v1
kind: Service
metadata:
  name: qord-daemons
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: qord}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# An address for each pod that outlasts it. The proxy judges health by itself, so that a full queue
# does not move a daemon's clients.
apiVersion: v1
kind: Service
metadata:
  name: qord-0
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: qord-0}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: qord-1
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: qord-1}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: qord
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: qord}
---
# The daemons speak plain HTTP, and a check sent straight to a replica would be recorded there.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: qord
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: qord}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: qord-proxy}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: http
