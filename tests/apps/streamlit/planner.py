"""A shop's planner. Each page's button writes what its widgets hold to saved.json."""

import datetime
import json
from pathlib import Path

import pandas as pd
import streamlit as st


def save_button(**values):
    if st.button("Save"):
        Path("saved.json").write_text(json.dumps(values, default=str))
        st.success("Saved")


def prices():
    st.title("Prices")
    discount = st.slider("Discount", 0, 50, 10)
    low, high = st.slider("Price range", 0, 200, (20, 80), step=5)
    st.metric("Highest price after discount", high * (100 - discount) / 100)
    save_button(discount=discount, low=low, high=high)


def delivery():
    st.title("Delivery")
    day = st.date_input("Delivery day", datetime.date(2031, 3, 14))
    closed = st.date_input("Closed", (datetime.date(2031, 7, 1), datetime.date(2031, 7, 5)))
    save_button(day=day, closed=closed)


def stock():
    st.title("Stock")
    table = pd.DataFrame({"Product": ["Teapot", "Saucer", "Tray", "Vase"], "Count": [12, 40, 7, 3], "Shelf": ["A1", "A2", "B1", "C4"]})
    edited = st.data_editor(table, hide_index=True)
    save_button(rows=edited.to_dict("records"))


def order():
    st.title("Order")
    customer = st.text_input("Customer")
    country = st.selectbox("Country", ["Austria", "Belgium", "Denmark", "Norway", "Portugal"])
    products = st.multiselect("Products", ["Teapot", "Saucer", "Tray", "Vase"])
    boxes = st.number_input("Boxes", 1, 20)
    shipping = st.radio("Shipping", ["Post", "Courier"])
    gift = st.checkbox("Gift wrap")
    save_button(customer=customer, country=country, products=products, boxes=boxes, shipping=shipping, gift=gift)


def home():
    st.title("Planner")
    st.write("Choose a page in the sidebar.")


st.navigation([home, prices, delivery, stock, order]).run()
