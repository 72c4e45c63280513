CREATE TABLE customers (
    id bigint PRIMARY KEY, name text NOT NULL, email text NOT NULL, balance numeric(12,2) NOT NULL, updated_at timestamptz NOT NULL);
CREATE TABLE products (id bigint PRIMARY KEY, name text NOT NULL, price numeric(10,2) NOT NULL, stock integer NOT NULL);
CREATE TABLE orders (
    id bigint PRIMARY KEY, customer_id bigint NOT NULL, status text NOT NULL, total numeric(12,2) NOT NULL, address text NOT NULL,
    placed_at timestamptz NOT NULL);
CREATE TABLE order_items (
    order_id bigint, line_number integer, product_id bigint NOT NULL, quantity integer NOT NULL, price numeric(10,2) NOT NULL,
    PRIMARY KEY (order_id, line_number));
CREATE TABLE payments (
    id bigint PRIMARY KEY, order_id bigint NOT NULL, amount numeric(12,2) NOT NULL, reference text NOT NULL, paid_at timestamptz NOT NULL);
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON payments (order_id);
