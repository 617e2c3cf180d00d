"""The peer of benchmarks/page.py: the Dash app that one would write first."""

import base64
import io
import sys

import pandas as pd
import plotly.express as px
import waitress
from dash import Dash, Input, Output, dcc, html
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

app = Dash()
app.layout = [dcc.Upload(html.Button("Choose"), id="upload"), dcc.Graph(id="map", style={"width": 690, "height": 540})]


@app.callback(Output("map", "figure"), Input("upload", "contents"), prevent_initial_call=True)
def draw(contents):
    table = pd.read_csv(io.BytesIO(base64.b64decode(contents.partition(",")[2])))
    scores = PCA(2).fit_transform(StandardScaler().fit_transform(table))
    return px.scatter(x=scores[:, 0], y=scores[:, 1])


if __name__ == "__main__":
    server = waitress.create_server(app.server, host="127.0.0.1", port=int(sys.argv[2]))
    print(f"http://127.0.0.1:{server.effective_port}/", flush=True)
    server.run()
