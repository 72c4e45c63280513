INSERT INTO customers SELECT n, 'Customer ' || n, 'customer' || n || '@example.com', 0, now() FROM generate_series(0, 9999) n;
INSERT INTO products SELECT n, 'Product ' || md5(n::text), 1 + n * 0.07, 1000000 FROM generate_series(0, 1999) n;

-- Ten changes in two transactions: an order with its items and payment, and an earlier order's shipment. Every 50th
-- shipment is a cancellation instead, which deletes five rows.
CREATE PROCEDURE place_order(number bigint) LANGUAGE plpgsql AS $$
DECLARE
    customer bigint := number * 7919 % 10000;
    items bigint[] := ARRAY[number * 31 % 2000, (number * 31 + 700) % 2000, (number * 31 + 1400) % 2000];
    amount numeric := (SELECT sum(price) FROM products WHERE id = ANY (items));
    earlier bigint := greatest(1, number - 500);
BEGIN
    INSERT INTO orders VALUES (number, customer, 'paid', amount, number % 900 || ' ' || md5(customer::text) || ' Street', now());
    INSERT INTO order_items SELECT number, array_position(items, id), id, 1, price FROM products WHERE id = ANY (items);
    UPDATE products SET stock = stock - 1 WHERE id = ANY (items);
    INSERT INTO payments VALUES (number, number, amount, md5(number::text), now());
    UPDATE customers SET balance = balance + amount, updated_at = now() WHERE id = customer;
    COMMIT;
    IF earlier % 50 = 0 THEN
        DELETE FROM payments WHERE order_id = earlier;
        DELETE FROM order_items WHERE order_id = earlier;
        DELETE FROM orders WHERE id = earlier;
    ELSE
        UPDATE orders SET status = 'shipped' WHERE id = earlier;
    END IF;
END $$;
