"""The benchmarks' baseline: the paper's model, 25 chords, in eager PyTorch behind python-osc."""

import argparse
from collections import deque

import torch
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from pythonosc.udp_client import SimpleUDPClient
from torch import nn

from forechord.formats.model import SHIPPED
from forechord.ports.udp import Address
from forechord.theory.alphabet import HARTE, HORIZON, parse_label, reduction
from forechord_training.export import load_weights
from forechord_training.paper.networks import MultiScale


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--listen", type=Address.parse)
    parser.add_argument("--send", type=Address.parse)
    options = parser.parse_args()
    torch.set_num_threads(1)
    network = nn.Sequential(MultiScale(25), nn.Softmax(-1)).eval()
    load_weights(network, SHIPPED / "multiscale-25.onnx")
    client, past = SimpleUDPClient(*options.send), deque([0] * HORIZON, HORIZON)

    @torch.inference_mode()
    def beat(_: str, position: int, chord: str) -> None:
        past.append(reduction(25)[parse_label(chord)])
        client.send_message(
            "/forecast", [HARTE[x] for x in network(torch.tensor([past]))[0].argmax(1)]
        )

    dispatcher = Dispatcher()
    dispatcher.map("/beat", beat)
    server = BlockingOSCUDPServer(options.listen, dispatcher)
    print(f"listening on 127.0.0.1:{server.server_address[1]}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
