# shellcheck shell=bash
# A throwaway Kubernetes API server with its own etcd, on loopback. It has no nodes, so no pod runs.
# Source common.sh first.

# The caller's own clusters stay out of reach.
export KUBECONFIG=${scratch:?}/kubeconfig KUBECACHEDIR=$scratch/kubecache

# start_cluster NAME: also adds the kubectl context NAME.
start_cluster() {
  local name=$1 folder=$scratch/$1 client_port peer_port api_port token
  read -r client_port peer_port api_port < <(free_ports 3)
  local client=http://127.0.0.1:$client_port peer=http://127.0.0.1:$peer_port
  mkdir -m 700 "$folder"

  spawn "etcd-$name" KILL etcd --name "$name" --data-dir "$folder/etcd" \
    --listen-client-urls "$client" --advertise-client-urls "$client" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "$name=$peer"
  await curl --fail --noproxy '*' --max-time 5 "$client/health"

  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >"$folder/tokens.csv"
  openssl genrsa -out "$folder/accounts.key" 2048 2>/dev/null
  # The endpoint reconciler refuses a loopback address, and only pods would use what it publishes.
  spawn "kube-apiserver-$name" KILL kube-apiserver --etcd-servers "$client" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$api_port" \
    --endpoint-reconciler-type none --service-cluster-ip-range 10.96.0.0/24 \
    --cert-dir "$folder" --token-auth-file "$folder/tokens.csv" --authorization-mode RBAC \
    --service-account-issuer "https://127.0.0.1:$api_port" \
    --service-account-key-file "$folder/accounts.key" --service-account-signing-key-file "$folder/accounts.key"
  await test -s "$folder/apiserver.crt"

  {
    kubectl config set-cluster "$name" --server "https://127.0.0.1:$api_port" --certificate-authority "$folder/apiserver.crt"
    kubectl config set-credentials "$name" --token "$token"
    kubectl config set-context "$name" --cluster "$name" --user "$name" --namespace tilbot
  } >/dev/null
  await kubectl --context "$name" --request-timeout 5s get --raw /readyz
}
