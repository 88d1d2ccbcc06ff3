---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "orders"
  labels: {millrace/topology: "orders"}
binaryData:
  record: "H4sIAAAAAAACA41Ry0oDMRSlFkSCC+lCxdUluBAZp+gyO18rS1umiIIUSTtpmzYzmSaZSikDgr/hH7jwG9y48KtMZvpSEFwlOfece87N3SpVNqUKmdIHe1WtJtXiMT/8KY0Efi2jv2qV53JMI0agwFBXxj3eJzAzMpFC9qf+k1QjWyFw6sEv0DcDxWjoahnSiUyNJgjgBGY8JMBjK5gmtvcw0h6kShDAh7OLoHFzHTzeBrUMezBOWbp0tyTNFAGaJB4kVGtrE+ai5nmrddcIrjKcoY4UP30Mc/0LK80E6xqnVlQIJriOCJx50OOCzan+UMs4W+lt7P8HzTvYYY0dPFqk6CkZzeeVS8p6pUhYiAiEMmYF1VpnCH+W0O76elYpK2+lGa7b/WCbKIdtEnwp7NcsUKn6/rijpFtHLEPmt/IfqNsr9hDgIBVMM2OpD6tWuZFrdd+kZuCQwju3xlnbCRupqfF45ITYJXb0ztRtxd16lItU5WAsB9zgdoaO0c7Gfuno5eP9q0y284mo6g74hH0DOravJ6UCAAA="
---
apiVersion: v1
kind: Secret
metadata:
  name: "orders"
  labels: {millrace/topology: "orders"}
data:
  secrets: "CIPBr8oDEiMKCkJST0tFUl9VUkwSFWFtcXA6Ly8xMjcuMC4wLjE6NTY3MhIYCghQQVNTV09SRBIMbm90LWEtc2VjcmV0GkA2YjVlZmI0M2M5Zjg4ZWJjMGFhZjFhZjVkZTBiNjRlZmZjN2MyNjhlMGIxZmVmMjg4ZjdkNGI1ZmQwYjQ4ZDFkIihqbD59bHswSkkyV3dAZDI0WFkhZFcuOiRwamJwWmRSVlcuUWUvUCNRKihtcjdDS14yVnpKcURaYXlZaygpbno/N1o3P1NBNW41Ry8hcVdbJGtw"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "orders.peers"
  labels: {millrace/topology: "orders"}
data:
  peers: |
    0 0 orders-0.orders:7601
    1 0 orders-1.orders:7601
---
apiVersion: v1
kind: Service
metadata:
  name: "orders"
  labels: {millrace/topology: "orders"}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {millrace/topology: "orders"}
  ports: [{name: http, port: 7600}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: "orders"
  labels: {millrace/topology: "orders"}
  annotations: {millrace/memory-mb: "512"}
spec:
  replicas: 2
  serviceName: "orders"
  podManagementPolicy: Parallel
  selector:
    matchLabels: {millrace/topology: "orders"}
  template:
    metadata:
      labels: {millrace/topology: "orders"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {millrace/topology: "orders"}
      volumes:
        - name: topology
          projected:
            defaultMode: 288 # 0440
            sources:
              - configMap: {name: "orders"}
              - configMap: {name: "orders.peers"}
              - secret: {name: "orders"}
      containers:
        - name: worker
          image: "millrace:0.1.0"
          command: [millrace]
          args: ["worker", "/etc/millrace", "--index", "$(WORKER_INDEX)", "--http", "0.0.0.0:7600", "--listen", "0.0.0.0:7601"]
          env:
            - name: WORKER_INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
          ports: [{name: http, containerPort: 7600}]
          volumeMounts: [{name: topology, mountPath: /etc/millrace, readOnly: true}]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
