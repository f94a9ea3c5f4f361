apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: world
spec:
  serviceName: world
  # A second replica would be a different world at the same address.
  replicas: 1
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The server takes up to about 15 s to tell its clients and save.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: courtyard-server
          args: [--log, json]
          envFrom:
            - configMapRef:
                name: world
          ports:
            - name: http
              containerPort: 7878
          # No probe uses /healthz. It fails when the disk is full, while the world runs on with
          # its unsaved changes in memory: a restart would lose them, and unreadiness would shut people out.
          readinessProbe:
            tcpSocket:
              port: http
            periodSeconds: 5
          # There is no limit on the CPU, because throttling would delay the tick.
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 5Gi
